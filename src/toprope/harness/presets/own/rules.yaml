# Your own rules. The installed seed's apply too; to change one, list its id under `changes:`, as in
#   changes:
#     - {id: some-seed-record, status: off}
rules: []
