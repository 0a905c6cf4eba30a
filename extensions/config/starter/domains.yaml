# A domain chooses skills and MCP servers. Pick some with --domains or /domains.
defaultDomains: [default]

# Where plugins are. A root is one plugin, a folder of plugins or a marketplace. /po plugins lists them.
# plugins:
#   roots: [plugins, ~/src/team-marketplace]

domains:
  default:
    description: The skills and servers that Pi loads without Po.
    sharedSkills: true
    mcp:
      servers: ['*']
  method:
    description: Po's method skills, for /skill:NAME without /method.
    plugins: [method@po]

  # review:
  #   description: Code review, with one server.
  #   plugins:
  #     - code-review                  # the whole plugin
  #     - name: superpowers            # or a part of one
  #       skills: ['*-code-review']
  #   mcp:
  #     servers: [github]

# One name for several domains.
# aliases:
#   work: [default, review]
