"""From a device's or a person's file to a recording."""
