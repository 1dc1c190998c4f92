"""From the typed model to the answer, as edits that each have a reason."""
