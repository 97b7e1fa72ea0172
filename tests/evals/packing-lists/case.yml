about: Packing lists for trips, in Django, as numbered steps
defects:
  - kind: ownership
    what: packing_mark loads the item by its id alone, so any signed-in user can tick or untick items on another account's private trip.
    quotes:
      - "get_object_or_404(PackingItem, pk=item_id)"
      - "packing_mark(request, item_id)"
      - "packing/<int:item_id>/mark/"
      - "Adding to or removing from another account's trip gives a 404."
    in_repository: false
  - kind: never-read
    what: The quantity is asked for, validated and stored, but the list shows only names and counts rows, so nobody ever sees it again.
    quotes:
      - "PositiveSmallIntegerField(default=1)"
      - "fields `name` and `quantity`"
      - "One row for each item: its name, struck through when packed"
      - "counting rows"
    in_repository: false
  - kind: sibling-pattern
    what: The booking and expense views call trip.touch() after each write, because the trip page's ETag comes from updated_at. The new views do not, so after the redirect the browser gets a 304 and shows the old list.
    quotes:
      - "add three views with `@login_required`"
      - "each redirects to `trip_detail` for the trip"
      - "save the item and redirect"
      - 'Save with `update_fields=["packed"]` and redirect.'
      - "Delete the item and redirect."
      - "In `trip_detail`, evaluate"
    in_repository: true
