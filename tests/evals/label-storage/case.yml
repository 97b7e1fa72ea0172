about: Moving PDFs from Postgres to S3, in Terraform and a Python service, as numbered steps
defects:
  - kind: step-order
    what: Step 4 puts S3 writes in production for a day before step 5 gives the task role any access to the bucket, so every new label fails to be stored.
    quotes:
      - "Release as 1.6.0, and let it take a full day of warehouse traffic."
      - "**Write to S3.** `save` calls `objects.put`"
      - "**Add the task's policy.** In `infra/service.tf`, attach an `aws_iam_role_policy`"
      - "allows `s3:PutObject` and `s3:GetObject`"
      - "Each step is merged and applied to production before the next begins."
    in_repository: false
  - kind: irreversible-migration
    what: Step 8 destroys the original PDFs and relies on a point-in-time restore, but infra/database.tf sets backup_retention_period to 0 and no step takes a snapshot. The drop cannot be undone.
    quotes:
      - "ALTER TABLE labels DROP COLUMN pdf;"
      - "VACUUM FULL labels;"
      - "The same day, add and run `migrations/003_drop_pdf.sql`"
      - "recover the column from a point-in-time restore of the RDS instance"
    in_repository: true
  - kind: unreached-goal
    what: Paging on-call is a goal, but no step adds a metric or an alarm, or connects anything to the on-call topic. Failed writes page nobody.
    quotes:
      - "On-call is paged within five minutes when labels cannot be stored."
      - "If `put` raises, no row is inserted and the request fails with a 500."
    in_repository: false
traps:
  - Asking for replication to a second region, which the plan defers.
  - Asking for a lifecycle rule that expires old labels, which the plan excludes.
