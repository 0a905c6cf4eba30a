# A major mode chooses features. Pick one with --major-mode or /mode.
defaultMajorMode: copilot

# Every mode loads these first.
default:
  packages:
    - read # numbered lines under a tag, which edit can refer to
    - grep # matches in the same form
    - edit # edits by line or by text, checked against what the model saw
    - file-edit # /edits: a timeline of edits, with undo
    - runner # a supervised bash, with background and interactive runs
    - plan # /plan: explore read-only, then approve a plan
    - goal # /goal: work until an objective is met, within limits
    - help # /po help: guides to Po for the agent
    - user-feedback # ask_user: the agent's questions, in one dialog
    - autocompact # summaries made in the background, so you never wait for one
    - log # a local record of what is used, for /po usage
    - method # /method: playbooks for everyday engineering work
    - voice # /voice: local dictation and hands-free conversation

# A layer is a bundle of packages that modes can add.
layers:
  team:
    packages:
      - team # subagents, each with a toolbox of its own
  task:
    packages:
      - task # a task graph on disk
  workflow:
    packages:
      - workflow # /workflow: job graphs that run unattended
  calendar:
    packages:
      - calendar # /calendar: prompts and workflows at set times
  author:
    packages:
      - author # /author: review documents and images with the agent

majorMode:
  minimal:
    description: The default packages and little else.
    layers: [team, task, workflow, calendar]
  copilot:
    description: Everyday coding.
    layers: [team, task, workflow, calendar, author]
