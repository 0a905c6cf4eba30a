# yaml-language-server: $schema=../schemas/profiles.json
profiles:
  roots: [personas]
