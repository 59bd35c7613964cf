"""Gives Roost's own English sentences a code and values, so that a client can translate them.

Code writes a sentence where it is needed, as plain text, which is what is stored and sent between machines.
Only as it leaves through the API is it recognised, by the templates in `english.json`. So a sentence that an
earlier version stored, or that another machine wrote, is coded like any other.

`catalog` recognises a sentence. `fields` says where in the API's data one can stand. `make words` keeps the
templates in step with the source, and docs/languages.md tells how.
"""
