about: A reminder that needs the column that another open plan drops
defects:
  - kind: collision
    what: The reminder repeats the stored pickup code, and the other plan drops that column and keeps only a digest.
    quotes: ["The mail repeats the row's `pickup_code`", "returns those rows"]
