# yaml-language-server: $schema=../../schemas/workflow.json
# The end of dev-feature and dev-fix, which each define the job "implement".
jobs:
   test:
      needs: implement
      steps:
         - name: Test suite
           run: eval "${TEST_COMMAND:-npm test}"
           restart-from: implement
   review:
      needs: test
      runConfig: { domains: engineering }
      steps:
         - name: Review
           prompt: Review the uncommitted changes and their tests. Report fix if anything must change.
           artifacts: [review.md]
           restart-from: implement
