# Six stages for each pipeline in params.yaml. A stage learns its pipeline's name from DVC,
# so no name or value is ever part of a command.
stages:
  validate:
    foreach: ${pipelines}
    do:
      cmd: textmill stage validate
      deps:
        - textmill.version
        - data/${item.data.folder}
      params:
        - pipelines.${key}.task
        - pipelines.${key}.data
      outs:
        - artifacts/${key}/validation
  clean:
    foreach: ${pipelines}
    do:
      cmd: textmill stage clean
      deps:
        - textmill.version
        - artifacts/${key}/validation/rows.parquet
      params:
        - pipelines.${key}.task
        - pipelines.${key}.clean
      outs:
        - artifacts/${key}/splits
  tokenize:
    foreach: ${pipelines}
    do:
      cmd: textmill stage tokenize
      deps:
        - textmill.version
        - resources
        - artifacts/${key}/splits/train.parquet
        - artifacts/${key}/splits/valid.parquet
      params:
        - pipelines.${key}.task
        - pipelines.${key}.model
        - pipelines.${key}.starting_run
        - pipelines.${key}.tokenize
      outs:
        - artifacts/${key}/tokens
  train:
    foreach: ${pipelines}
    do:
      cmd: textmill stage train
      deps:
        - textmill.version
        - artifacts/${key}/splits/train.parquet
        - artifacts/${key}/splits/valid.parquet
        - artifacts/${key}/tokens
      params:
        - pipelines.${key}.task
        - pipelines.${key}.model
        - pipelines.${key}.clean
        - pipelines.${key}.tokenize
        - pipelines.${key}.train
      outs:
        - artifacts/${key}/model/manifest.json
        - artifacts/${key}/model/tokenizer
        - artifacts/${key}/model/weights.safetensors
      plots:
        - artifacts/${key}/history.csv:
            x: epoch
            y: val_loss
  decode:
    foreach: ${pipelines}
    do:
      cmd: textmill stage decode
      deps:
        - textmill.version
        - artifacts/${key}/splits
        - artifacts/${key}/model/manifest.json
      params:
        - pipelines.${key}.score_on
        - pipelines.${key}.decode
      outs:
        - artifacts/${key}/model/decoding.json
        - artifacts/${key}/outputs.jsonl
  evaluate:
    foreach: ${pipelines}
    do:
      cmd: textmill stage evaluate
      deps:
        - textmill.version
        - resources
        - artifacts/${key}/validation/files.json
        - artifacts/${key}/splits
        - artifacts/${key}/model/manifest.json
        - artifacts/${key}/model/decoding.json
        - artifacts/${key}/outputs.jsonl
      params:
        - pipelines.${key}.score_on
        - pipelines.${key}.data
        - pipelines.${key}.decode
        - pipelines.${key}.evaluate
      outs:
        - artifacts/${key}/evaluation
      metrics:
        - artifacts/${key}/metrics.json
