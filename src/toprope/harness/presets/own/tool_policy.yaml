# Your own settings, policies and detectors. The installed seed's apply too; change one under `changes:`.
policies: []
detectors: []
