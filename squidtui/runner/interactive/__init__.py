"""What the screens run: single sessions, played or watched, and the progress of a batch."""
