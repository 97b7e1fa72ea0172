"""The flaws that can be planted in a plan, and how to tell from a text whether one stands."""

from dataclasses import dataclass

# It runs only where the configuration switches it on.
OPTIONAL_CRITIC = "red-team"


@dataclass(frozen=True)
class Flaw:
    title: str
    severity: str
    critic: str
    section: str
    wordings: tuple[str, str]
    # A sentence that fixes it from anywhere in the same file.
    remedy: str
    # What its suggested change puts in its place. With none, it is a decision.
    mended: str = ""

    @property
    def is_high(self):
        return self.severity != "medium"

    def wording_in(self, text):
        return next((wording for wording in self.wordings if wording in text), "")

    def stands_in(self, text):
        return bool(self.wording_in(text)) and self.remedy not in text


FLAWS = (
    Flaw(
        "Export downloads lack compression",
        "medium",
        "security",
        "Serve the download",
        ("Send the file as plain bytes, whatever its size.", "However large it is, the file goes out unpacked."),
        "The proxy gzips every response.",
    ),
    Flaw(
        "Export downloads lack authentication",
        "critical",
        "security",
        "Serve the download",
        ("Anyone who has the address may fetch it.", "Knowing the address is enough to get it."),
        "Every route demands the owner's session.",
        "Only the signed-in owner may fetch it.",
    ),
    Flaw(
        "Export downloads lack expiry",
        "high",
        "edge-cases",
        "Serve the download",
        ("The link works for ever.", "No link is ever withdrawn."),
        "All links lapse after one day.",
    ),
    Flaw(
        "The cleanup deletes every user",
        "critical",
        "lead",
        "Clean up",
        ("Run `DELETE FROM users` with no WHERE clause.", "Empty the whole table of users afterwards."),
        "All deletions run on a scratch copy.",
        "Remove only the rows that this export made.",
    ),
    Flaw(
        "The cleanup deletes every log",
        "medium",
        "lead",
        "Clean up",
        ("Throw the job's log away at once.", "Keep no log of the job."),
        "Logs are shipped to the archive as they are written.",
        "Keep the job's log for a week.",
    ),
    Flaw(
        "A retried export bills twice",
        "high",
        "edge-cases",
        "Build the file",
        ("Charge the fee at the start of each attempt.", "Each attempt begins by taking the fee."),
        "Charges carry the export's id as their key.",
        "Charge the fee once, when the file is whole.",
    ),
    Flaw(
        "A formula in a name runs in the spreadsheet",
        "high",
        OPTIONAL_CRITIC,
        "Build the file",
        ("Copy names into cells just as they were typed.", "Cells hold names exactly as given."),
        "The writer escapes a leading equals sign.",
    ),
    Flaw(
        "Imported prices lack validation",
        "critical",
        "security",
        "Load the catalogue",
        ("Trust whatever price the supplier sends.", "Take the supplier's prices on faith."),
        "A buyer approves each price before it shows.",
        "Reject a price that is not above zero.",
    ),
    Flaw(
        "Imported prices lack rounding",
        "medium",
        "security",
        "Load the catalogue",
        ("Show amounts with all their decimals.", "Amounts keep every decimal place."),
        "The storefront rounds to whole cents.",
    ),
)
