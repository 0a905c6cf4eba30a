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

# A layer is a bundle of packages that modes can add.
layers: {}

majorMode:
  minimal:
    description: The default packages and little else.
    layers: []
  copilot:
    description: Everyday coding.
    layers: []
