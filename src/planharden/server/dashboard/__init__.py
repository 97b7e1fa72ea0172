"""/dashboard: what needs attention, past reviews, spending and the critics' records."""
