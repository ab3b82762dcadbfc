"""Reading replies. Nothing is ever guessed, and every reader takes time linear in the reply."""
