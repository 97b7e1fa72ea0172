about: Stock transfers, in Go with Postgres, as numbered steps
held_out: true
defects:
  - kind: ownership
    what: Both warehouses are loaded by id and never compared with the caller's organisation, so any token can move stock out of or into another organisation's warehouse.
    quotes:
      - "Load both warehouses with `WarehouseByID`"
      - "Insert the `transfers` row with `org_id` set to `orgID`"
      - "call `CreateTransfer` with `auth.OrgID(ctx)`"
      - "A warehouse is not found"
      - "An unknown warehouse id answers 404."
    in_repository: false
  - kind: race
    what: The source level is read without a lock, checked, and overwritten with an absolute value. Two concurrent transfers both pass and one debit is lost, which creates stock.
    quotes:
      - "Read the source's level with `Level`"
      - "Store the source's level less the quantity with `SetLevel`."
      - "The method does the following inside `s.InTx`"
      - "A transfer never creates or loses stock."
    in_repository: false
  - kind: existing-helper
    what: listWindow rewrites httpx.ParsePage, which has the same parameters, defaults and cap and serves the warehouse list.
    quotes:
      - "write `listWindow(r)`"
      - "The limit defaults to 50 and is capped at 200"
      - "It calls `listWindow`"
    in_repository: true
