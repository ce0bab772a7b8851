"""What has become of the sources since files were made from them. Code tells it, from the journal and the disk."""
