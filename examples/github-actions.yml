# Runs each job of dev-fix on a machine of its own. Copy it to .github/workflows, and examples/ to the repository's .po-home.
name: dev-fix
on:
   workflow_dispatch:
      inputs:
         bug:
            description: What is wrong
            required: true
permissions:
   contents: read
env:
   BUG: ${{ inputs.bug }}
   PO_HOME: ${{ github.workspace }}/.po-home
   # What npm installs Po from, such as a tarball's or a Git URL.
   PO_SOURCE: ${{ vars.PO_SOURCE }}
jobs:
   reproduce:
      runs-on: ubuntu-latest
      steps:
         - uses: actions/checkout@v4
         - uses: actions/setup-node@v4
           with: { node-version: 24 }
         - run: npm install --global @earendil-works/pi-coding-agent "$PO_SOURCE" && npm ci
         - run: po workflow run dev-fix --approve --prompt "$BUG" --job reproduce --run-dir "$RUNNER_TEMP/run"
           env: { ANTHROPIC_API_KEY: "${{ secrets.ANTHROPIC_API_KEY }}" }
         - run: git add --all && git diff --cached --binary > "$RUNNER_TEMP/run/changes.patch"
         - uses: actions/upload-artifact@v4
           with: { name: reproduce, path: "${{ runner.temp }}/run" }
   implement:
      needs: reproduce
      runs-on: ubuntu-latest
      steps:
         - uses: actions/checkout@v4
         - uses: actions/setup-node@v4
           with: { node-version: 24 }
         - run: npm install --global @earendil-works/pi-coding-agent "$PO_SOURCE" && npm ci
         - uses: actions/download-artifact@v4
           with: { name: reproduce, path: "${{ runner.temp }}/run" }
         - run: git apply --allow-empty "$RUNNER_TEMP/run/changes.patch"
         - run: po workflow run dev-fix --approve --prompt "$BUG" --job implement --run-dir "$RUNNER_TEMP/run"
           env: { ANTHROPIC_API_KEY: "${{ secrets.ANTHROPIC_API_KEY }}" }
         - run: git add --all && git diff --cached --binary > "$RUNNER_TEMP/run/changes.patch"
         - uses: actions/upload-artifact@v4
           with: { name: implement, path: "${{ runner.temp }}/run" }
   test:
      needs: implement
      runs-on: ubuntu-latest
      steps:
         - uses: actions/checkout@v4
         - uses: actions/setup-node@v4
           with: { node-version: 24 }
         - run: npm install --global @earendil-works/pi-coding-agent "$PO_SOURCE" && npm ci
         - uses: actions/download-artifact@v4
           with: { name: implement, path: "${{ runner.temp }}/run" }
         - run: git apply --allow-empty "$RUNNER_TEMP/run/changes.patch"
         - run: po workflow run dev-fix --approve --prompt "$BUG" --job test --run-dir "$RUNNER_TEMP/run"
           env: { ANTHROPIC_API_KEY: "${{ secrets.ANTHROPIC_API_KEY }}" }
         - run: git add --all && git diff --cached --binary > "$RUNNER_TEMP/run/changes.patch"
         - uses: actions/upload-artifact@v4
           with: { name: test, path: "${{ runner.temp }}/run" }
   review:
      needs: test
      runs-on: ubuntu-latest
      steps:
         - uses: actions/checkout@v4
         - uses: actions/setup-node@v4
           with: { node-version: 24 }
         - run: npm install --global @earendil-works/pi-coding-agent "$PO_SOURCE" && npm ci
         - uses: actions/download-artifact@v4
           with: { name: test, path: "${{ runner.temp }}/run" }
         - run: git apply --allow-empty "$RUNNER_TEMP/run/changes.patch"
         - run: po workflow run dev-fix --approve --prompt "$BUG" --job review --run-dir "$RUNNER_TEMP/run"
           env: { ANTHROPIC_API_KEY: "${{ secrets.ANTHROPIC_API_KEY }}" }
         - run: git add --all && git diff --cached --binary > "$RUNNER_TEMP/run/changes.patch"
         - uses: actions/upload-artifact@v4
           with: { name: review, path: "${{ runner.temp }}/run" }
