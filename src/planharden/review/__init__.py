"""One round of review of one subject, and the loop. Start at review.py."""
