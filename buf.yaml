version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    - SERVICE_SUFFIX
breaking:
  use:
    - FILE
