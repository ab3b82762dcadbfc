"""Language models: the two routes to them, the wire format and faults."""
