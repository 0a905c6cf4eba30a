# A profile adds a persona and environment defaults. Pick one with --profile or /profile.
# A persona is a folder with profile.md, SOUL.md or AGENTS.md. Each one in a root is a profile.
profiles:
  roots: []
  # defaultProfile: reviewer
  # entries:
  #   reviewer:
  #     persona: agents/reviewer
  #     env:
  #       REVIEW_STRICTNESS: high
