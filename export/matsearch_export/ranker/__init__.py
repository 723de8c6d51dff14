"""The MMoE ensemble: its inputs, its training and its export."""
