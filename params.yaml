project: textmill-synthetic  # Names its runs and champions in MLflow
pipelines:
  synthetic:
    task: translate               # translate, summarize or embed
    model: transformer            # The kind of model; change it with `retrain --set model=KIND`
    score_on: test                # The rows that give the scores
    starting_run: null            # `retrain` fills it in, for train.start_from
    data:
      folder: synthetic           # Under data/; each file in it is data
      source: invented            # A column's name, or its number from 1
      target: english             # Likewise; word vectors need none
      parallel: false             # Pairs of text files; source and target are where their names differ
      header: null                # Whether numbered columns have a header; null decides for each file
      quotes: null                # Whether quotes wrap tab-separated cells; null decides for each file
      encoding: utf-8             # Of text files, such as cp1252 or utf-16
      max_characters: 1000000     # A row with a longer text is rejected
      max_length_ratio: 8.0       # A translation pair with lengths further apart is rejected
      max_rejected_share: 0.05    # More rejected rows than this stop the run
      max_unpack_ratio: 200       # An archive may unpack to this many times its size
    clean:
      markup: true                # Turn HTML tags into spaces and unescape entities
      drop_duplicates: true       # Keep only the first of identical rows
      valid_share: 0.1            # Held out to steer training, unless valid/ is given
      test_share: 0.1             # Held out for the scores, unless test/ is given
    tokenize:
      vocabulary: 2000            # Most subwords, for both sides
      source_tokens: 128          # Longer sources are cut
      target_tokens: 128          # Longer targets are cut
      fold_case: false            # Learn in lower case, and give outputs their capitals by rule
    train:
      epochs: 8                   # Most passes over the training rows
      max_steps: null             # Most updates; null for no limit
      patience: null              # Stop after this many epochs without a better val_loss
      batch_tokens: 1000          # Most tokens in a batch, counted on its longer side
      batch_rows: null            # Most rows in a batch
      bucketed: true              # Put rows of like length in one batch
      accumulate: 1               # Batches that make one update
      optimizer: muon             # muon, adam, adamw or rmsprop
      learning_rate: 0.006        # Learning rate at its peak
      warmup_steps: 100           # Updates over which the rate rises
      decay_share: 0.6            # Last share of training, in which the rate falls to 0
      weight_decay: 0.1           # Decay of matrices, under muon and adamw
      clip_norm: null             # Largest norm of the gradient
      label_smoothing: 0.1        # Share of each label spread over all tokens
      seed: 1                     # Seed of weights, batches and dropout
      width: 128                  # Size of each token's vector
      heads: 4                    # Attention heads; they divide the width
      feed_forward: 256           # Inner size of feed-forward blocks
      encoder_layers: 2           # Layers that read the source
      decoder_layers: 2           # Layers that write the output
      dropout: 0.2                # Share of each block's output dropped
      token_dropout: 0.0          # Share of input tokens hidden
      precision: auto             # auto, float32 or bfloat16; auto takes the faster on this processor
      workers: 1                  # Workers on a Ray cluster that share each update
      copy_share: 0.0             # First share of training, spent on the sources alone
      shards: 2                   # Parts of a batch, each on a core of its own
      start_from: null            # champion goes on from its weights and tokenizer; null starts afresh
      continued_share: 0.12       # Share of the updates that is made when going on from a model
    decode:
      beam: 4                     # Outputs searched at once; 1 is greedy
      length_penalty: 1.0         # A beam's score is divided by its length to this power
      max_tokens: null            # Longest output; null follows the training data
      no_repeat_ngram: 0          # No run of this many tokens comes twice; 0 allows any
      precision: int8             # int8 is faster; float32 is exact
      consensus: false            # Of a beam's outputs, keep the one most like the rest, not the likeliest
    evaluate:
      metric: chrf                # Decides between models: chrf, bleu, bleu_plain or exact_match
      bleu_tokenizer: auto        # sacreBLEU's tokenizer; auto follows the references' script
    gate:
      level: 0.05                 # How often, at most, luck may promote an equal model
      margin: null                # Also promote a model that is surely not worse by this much
