# A major mode chooses features. Pick one with --major-mode or /mode.
defaultMajorMode: copilot

# Every mode loads these first.
default:
  packages: []

# A layer is a bundle of packages that modes can add.
layers: {}

majorMode:
  minimal:
    description: The default packages and little else.
    layers: []
  copilot:
    description: Everyday coding.
    layers: []
