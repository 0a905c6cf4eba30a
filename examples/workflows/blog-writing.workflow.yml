# yaml-language-server: $schema=../../schemas/workflow.json
description: Research, outline, draft and edit a blog post. The prompt is its topic.
runConfig: { domains: blog }
run-directory:
   entries:
      - { path: research.md, description: Facts with their sources, produced-by: prepare }
      - { path: outline.md, description: The post's sections, produced-by: prepare }
      - { path: draft.md, description: The draft, produced-by: draft }
jobs:
   prepare:
      steps:
         - name: Research
           prompt: "Research this topic: ${{ env.WORKFLOW_CONTEXT }}"
           artifacts: [research.md]
         - name: Outline
           prompt: Outline the post from the research.
           artifacts: [outline.md]
   draft:
      needs: prepare
      steps:
         - name: Draft
           prompt: Draft the post from the outline.
           artifacts: [draft.md]
   edit:
      needs: draft
      steps:
         - name: Edit
           prompt: Edit the draft into the final post. Report fix if it makes claims that the research does not support.
           artifacts: [post.md]
           restart-from: draft
