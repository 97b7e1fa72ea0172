"""From text to a plan: sections, steps, anchors and masked secrets."""
