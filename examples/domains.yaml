# yaml-language-server: $schema=../schemas/domains.json
defaultDomains: [development]

plugins:
  roots: [plugins]

domains:
  development:
    description: Implement and review code changes.
    plugins: [development]
  testing:
    description: Write tests, and review changes.
    plugins: [testing]
  blog:
    description: Research, draft and edit blog posts.
    plugins: [blog-writing]
  default:
    description: The skills and servers that Pi loads without Po.
    sharedSkills: true
    mcp:
      servers: ['*']

aliases:
  engineering: [development, testing]
