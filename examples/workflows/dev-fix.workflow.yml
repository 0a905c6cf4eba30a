# yaml-language-server: $schema=../../schemas/workflow.json
description: Reproduce, fix, test and review a bug. The prompt describes it.
imports: [checks.yml]
jobs:
   reproduce:
      runConfig: { domains: testing }
      steps:
         - name: Reproduce
           prompt: "Add a failing test for this bug, and write down its cause: ${{ env.WORKFLOW_CONTEXT }}"
           artifacts: [cause.md]
   implement:
      needs: reproduce
      runConfig: { domains: development }
      steps:
         - name: Fix
           prompt: Fix the cause in ${{ env.WORKFLOW_RUN_DIR }}/cause.md. Leave the test as it is.
