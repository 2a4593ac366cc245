version: "2"

run:
  build-tags: [otelcol]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        pure: # no I/O, sarama or pdata: answers are passed in
          files: ["**/internal/{lag,age,usual,tracker,verdict,events,history,scale,stall}/*.go", "!$test"]
          list-mode: strict
          allow:
            [cmp, crypto/sha256, encoding/base64, encoding/binary, encoding/json, errors, fmt, hash/maphash, iter, maps, math, regexp, slices, sort, strconv, strings, sync, time, unicode/utf16, unicode/utf8,
             github.com/kafkalagreceiver/kafkalagreceiver/internal/lag,
             github.com/kafkalagreceiver/kafkalagreceiver/internal/age,
             github.com/kafkalagreceiver/kafkalagreceiver/internal/usual,
             github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker]
        engine: # a second signal and a terminal command can use it
          files: ["**/internal/engine/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: go.opentelemetry.io, desc: the Collector's side is in receiver}
            - {pkg: github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka, desc: the engine knows only a Session}
        questions: # kafka takes questions and returns values
          files: ["**/internal/kafka/*.go", "**/internal/kafka/conn/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/kafkalagreceiver/kafkalagreceiver/internal/age, desc: the engine drives the time search}
            - {pkg: github.com/kafkalagreceiver/kafkalagreceiver/internal/engine, desc: the engine calls kafka}
        kafka: # nothing else of the receiver knows which client it uses
          files: ["!**/internal/kafka/*.go", "!**/internal/kafka/conn/*.go", "!**/probe/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/IBM/sarama, desc: internal/kafka hides it}
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$', msg: a pure package is told the time}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling # Close, Flush and printing
    rules:
      - linters: [forbidigo]
        path-except: internal/(lag|age|usual|tracker|verdict|scale|stall)/

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
