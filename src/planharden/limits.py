"""The main fixed limits are here. Others are constants beside the code that applies them."""

from datetime import timedelta

KIB = 1024
MIB = 1024 * KIB

PLAN_BYTES = 1 * MIB
# Of a plan in a folder: its files, and each one besides the main ones.
FILES_PER_PLAN = 40
PART_BYTES = 256 * KIB
FEWEST_LINES = 10
NESTING = 64
# As many as GitHub lists.
FILES_PER_PULL = 3000
PLANS_PER_PULL = 20
PLANS_BUILT_PER_PULL = 5
# Of a diff in one model call, and the calls for one comparison with a plan.
DIFF_CHARACTERS = 150_000
DIFF_CALLS = 6
CONFIG_BYTES = 256 * KIB
WEBHOOK_BYTES = 25 * MIB
POSTED_BYTES = 60_000
MODEL_CALL_SECONDS = 300.0
JOB_SECONDS = 900.0
MOST_CRITICS = 100
SHARED_CONFIG_SECONDS = 60.0
# Replies and finished jobs. Longer than GitHub lets an event be redelivered.
KEPT = timedelta(days=14)
HISTORY_KEPT = timedelta(days=90)


def size(count: int) -> str:
    return f"{count // MIB} MiB" if count >= MIB else f"{count // KIB} KiB"
