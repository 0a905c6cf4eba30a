# yaml-language-server: $schema=../../schemas/workflow.json
description: Plan, implement, test and review a feature. The prompt says what to build.
imports: [checks.yml]
runConfig: { domains: development }
jobs:
   plan:
      steps:
         - name: Plan
           prompt: "Read the code, and write a plan for this, changing nothing else: ${{ env.WORKFLOW_CONTEXT }}"
           artifacts: [plan.md]
   implement:
      needs: plan
      steps:
         - name: Implement
           prompt: Carry out ${{ env.WORKFLOW_RUN_DIR }}/plan.md.
         - name: Add tests
           runConfig: { domains: testing }
           prompt: Add the tests that the uncommitted changes lack.
