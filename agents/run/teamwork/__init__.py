"""What the members of a supervisor's team do together: messages, shared findings and new teammates."""
