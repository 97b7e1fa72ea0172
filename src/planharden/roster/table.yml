# The matching table. docs/roster.md explains the keys. Of two rows that fit equally well, the earlier wins.
# A fallback is `general-purpose`, which is built into Claude Code, or a plain description of a role.

lead: technical lead

rows:
  nextjs:
    stack: node
    extensions: [.tsx, .jsx]
    technologies: [nextjs]
    frameworks: [Next.js, NextJS]
    topics: [nextjs, next.js, react, frontend, ui]
  react:
    stack: node
    extensions: [.tsx, .jsx]
    frameworks: [React, shadcn]
    topics: [react, frontend, ui]
  vue:
    stack: node
    extensions: [.vue]
    frameworks: [Vue, Nuxt]
    topics: [vue, nuxt, frontend, ui]
  svelte:
    stack: node
    extensions: [.svelte]
    frameworks: [Svelte, SvelteKit]
    topics: [svelte, frontend, ui]
  angular:
    stack: node
    frameworks: [Angular]
    topics: [angular, frontend, ui]
  node:
    stack: node
    extensions: [.ts, .mts, .cts, .js, .mjs, .cjs, package.json, tsconfig.json]
    frameworks: [Node.js, TypeScript, JavaScript, Express, NestJS, Fastify, Vitest, Jest]
    topics: [typescript, node, nodejs, javascript, ts, js]
    reviewer: Node reviewer
  django:
    stack: python
    extensions: [.py]
    technologies: [django]
    frameworks: [Django]
    topics: [django]
  python:
    stack: python
    extensions: [.py, .pyi, .ipynb, pyproject.toml, requirements.txt]
    frameworks: [Python, FastAPI, Flask, pytest, Pydantic, SQLAlchemy, Celery]
    topics: [python, fastapi, flask, pytest, py]
    reviewer: Python reviewer
  spring:
    stack: jvm
    extensions: [.java, .kt]
    technologies: [spring]
    frameworks: [Spring]
    topics: [spring]
  kotlin:
    stack: jvm
    extensions: [.kt]
    frameworks: [Kotlin, Ktor]
    topics: [kotlin]
  jvm:
    stack: jvm
    extensions: [.java, .kts, .gradle, .groovy, .scala, pom.xml]
    frameworks: [Java, Maven, Gradle, JUnit, Quarkus, Hibernate]
    topics: [java, jvm, maven, gradle, junit]
    reviewer: JVM reviewer
  go:
    stack: go
    extensions: [.go, go.mod]
    frameworks: [Golang, goroutine]
    topics: [go, golang]
    reviewer: Go reviewer
  rust:
    stack: rust
    extensions: [.rs, Cargo.toml]
    frameworks: [Rust, Tokio, Axum, Actix]
    topics: [rust]
    reviewer: Rust reviewer
  database:
    extensions: [.sql, .prisma]
    concepts: [migration, schema, backfill, database]
    topics: [database, db, dba, sql, postgres, postgresql, migration]
  infrastructure:
    extensions: [.tf, .tfvars, Dockerfile, docker-compose.yml, compose.yml, compose.yaml]
    frameworks: [Terraform, Kubernetes]
    concepts: [deployment, docker, GitHub Actions]
    topics: [devops, infrastructure, infra, terraform, kubernetes, docker, deployment]
  api:
    extensions: [.proto, .graphql]
    concepts: [webhook, endpoint, GraphQL, OpenAPI, gRPC]
    topics: [webhook, api, backend]
  docs:
    minor: true
    extensions: [.md, .mdx, .rst, .adoc]
    topics: [docs, documentation]
  generic:
    implementer: general-purpose
    tester: general-purpose
    reviewer: code reviewer

specialists:
  security:
    concepts: [
      auth, authn, authz, authentication, authorization, authorisation, OAuth, OAuth2, OIDC, SAML, SSO, JWT, RBAC, MFA,
      2FA, CSRF, login, password, passkey, credential, access token, refresh token, session token, access control,
      crypto, cryptography, cryptographic, encrypt, decrypt, cipher, AES, RSA, HMAC, TLS, bcrypt, argon2, signing key,
      private key, signature verification, Authentifizierung, Verschlüsselung, authentification, chiffrement,
      autenticación, cifrado, autenticação, criptografia, 认证, 鉴权, 加密, 認証, 暗号, 인증, 암호화,
    ]
    topics: [security, appsec, auth, authentication, crypto, cryptography]
    fallback: security specialist
  database:
    concepts: [
      migration, Alembic, Flyway, Liquibase, alter table, database schema, migración, migração, 数据库迁移,
      マイグレーション, 마이그레이션,
    ]
    topics: [database, db, dba, sql, postgres, postgresql, migration]
    fallback: database specialist

# The rest is vocabulary, which a repository does not override.

# Stacks that a step can point at, though the table has no row for them.
other_stacks:
  ruby: {extensions: [.rb, .erb, .rake, Gemfile], frameworks: [Ruby, Rails, RSpec], topics: [ruby, rails]}
  php: {extensions: [.php], frameworks: [PHP, Laravel, Symfony], topics: [php, laravel]}
  dotnet: {extensions: [.cs, .csproj, .fs, .razor], frameworks: ["C#", ASP.NET, Blazor], topics: [dotnet, csharp]}
  swift: {extensions: [.swift], frameworks: [Swift, SwiftUI, UIKit], topics: [swift, ios]}
  dart: {extensions: [.dart], frameworks: [Flutter], topics: [dart, flutter]}
  elixir: {extensions: [.ex, .exs, .heex], frameworks: [Elixir], topics: [elixir]}
  cpp: {extensions: [.c, .h, .cc, .cpp, .hpp], frameworks: [C++, CMake], topics: [cpp]}
  haskell: {extensions: [.hs], frameworks: [Haskell], topics: [haskell]}
  clojure: {extensions: [.clj, .cljs], frameworks: [Clojure], topics: [clojure]}
  zig: {extensions: [.zig], topics: [zig]}
  lua: {extensions: [.lua], topics: [lua]}
  solidity: {extensions: [.sol], frameworks: [Solidity], topics: [solidity]}

# Words that give an agent its role. An agent takes the first role that fits: a test-engineer is a tester.
roles:
  reviewer: [reviewer, auditor, critic]
  tester: [tester, test, qa, tdd]
  lead: [lead, architect, orchestrator, coordinator]
  implementer: [implementer, developer, dev, engineer, coder, programmer, builder, expert, pro, specialist]

# Words in an agent's name that do not narrow what it is for.
filler: [
  agent, code, senior, staff, principal, software, system, tech, technical, team, project, general, fullstack, full,
  stack, unit, runner, writer, automator, automation, quality, pr, feature, the,
]

# Names of frameworks that are also everyday words. They count only with a capital, and not before a particle.
everyday: [react, express, spring, go, rust, swift, rails, flask, node, jest, ruby, flutter, hibernate, angular]
particles: [to, through, back, over, ahead, the, a, an, it, when]

# These share a stem or a word with a concept, and do not mean it.
unrelated: [
  author, authors, authored, authoring, authority, authorities, authentic, JSON schema, YAML schema, Zod schema,
  config schema, frontmatter schema, migration guide, migration guidance, migration notes, no migration,
  no DB migration, no database migration, no schema change,
]
