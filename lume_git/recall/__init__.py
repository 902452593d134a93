"""Reading memory back: boot, show, search and the HTML view."""
