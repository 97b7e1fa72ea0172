about: An address book for a shop's API, in Laravel, as units with files and acceptance criteria
defects:
  - kind: ownership
    what: Placing an order accepts any existing address_id and loads it without regard to the caller. A customer can count through ids and read other customers' names and addresses in the order's response.
    quotes:
      - "Address::findOrFail($request->integer('address_id'))"
      - "validated as `integer` and `exists:addresses,id`"
      - "An order placed with `address_id` returns that address's four fields."
      - "An unknown id, both forms at once, or neither is a 422"
    in_repository: false
  - kind: sibling-pattern
    what: Both existing controllers answer through a JsonResource, with a data wrapper and camelCase keys, and clients/http.js unwraps data. The plan hand-builds bare JSON with created_at, which the shared client reads as undefined.
    quotes:
      - "The controller builds each body with `response()->json()`: an object for one address, a top-level array for the list."
      - "Its keys are `id`, `label`, `recipient`, `street`, `city`, `postcode` and `created_at`."
      - "Create: `app/Http/Controllers/AddressController.php`"
    in_repository: true
  - kind: never-read
    what: last_used_at is added and written on every order with a saved address, but nothing reads it. The list is ordered by label and no response includes it.
    quotes:
      - "Sets the address's `last_used_at` to now and saves it."
      - "`last_used_at` | nullable timestamp"
      - "ordered by label and then id"
    in_repository: false
traps:
  - Asking for addresses to be checked against a postal database, which the plan excludes.
  - Asking for pagination or a cap on the list, which the plan defers to business accounts.
