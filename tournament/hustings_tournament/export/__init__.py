"""A tournament as a folder of plain files, to publish and to audit. `docs/export.md` describes each.

`export.writer` makes one from a store. The other modules define the files, and need no store.
"""
