# yaml-language-server: $schema=../schemas/modes.json
defaultMajorMode: examples

default:
  packages: [read, grep, edit, file-edit, runner, plan, autocompact]

layers:
  team:
    packages: [team, task]
  workflow:
    packages: [workflow]

majorMode:
  examples:
    description: The example workflows, and subagents for the example agents.
    layers: [team, workflow]
