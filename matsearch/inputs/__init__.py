"""What users type and save, read into compositions and crystals."""
