# Whether a repository's .po files, plugins and servers take effect: ask, always or never. Personal file only.
projectTrust: ask

# The editor for /po edit. Without it, Po uses Pi's external editor. Personal file only.
# editor:
#   command: code --wait

# What a new session starts with. This wins over the default keys of the other three files.
# selection:
#   majorMode: minimal
#   domains: [default]
#   profile: reviewer
