"""The stages of a build. Each keeps what it finishes in the work folder, so that a stopped build resumes."""
