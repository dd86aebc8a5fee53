# A server for push messages, to send alerts to.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ntfy=2
