"""The one way to move mail in batches. A workflow only selects; the gate, the offer and the filing are here."""
