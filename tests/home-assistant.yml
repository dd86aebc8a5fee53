# Home Assistant, whose own schemas check the discovery messages.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - homeassistant==2026.12.4
      - paho-mqtt
