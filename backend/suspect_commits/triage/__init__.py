"""The main job: ties each commit to the sessions that wrote it, and judges what they proved."""
