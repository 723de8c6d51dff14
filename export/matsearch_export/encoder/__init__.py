"""The small BERT: its tokens, its training and its export."""
