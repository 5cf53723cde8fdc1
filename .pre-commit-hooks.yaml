- id: evalspec-fmt
  name: evalspec fmt
  description: Rewrite specs in the canonical form.
  entry: evalspec fmt
  language: python
  files: \.eval$
  types: [text]

- id: evalspec-check
  name: evalspec check
  description: Find every mistake in a spec or its data that needs no fit.
  entry: evalspec check --quiet
  language: python
  files: \.eval$
  types: [text]
