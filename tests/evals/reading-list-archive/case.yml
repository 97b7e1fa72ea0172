about: Archiving links in a reading list, in FastAPI with SQLAlchemy, as prose with headings; a sound plan
defects: []
traps:
  - Asking for a way to archive many links at once, which the plan leaves out.
  - Asking for a retention period or a purge of archived links, which the plan rules out.
