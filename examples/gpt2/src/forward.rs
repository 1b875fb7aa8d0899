//! The forward pass: five launches a layer, and three more.

use warpforth::{Buffer, Device, DeviceKind, Element, Launch, Recorder, Result, f16};

use crate::kernels::{self, attend, choose};
use crate::{Model, Sampling};

/// What a model's matrices can hold: `f32` or `f16`. Each has its own build of `layers.forth`.
pub trait Weight: Element {
    /// The nearest value.
    fn from_f32(value: f32) -> Self;

    /// Records the launches that take `rows` tokens to the logits of the next.
    #[doc(hidden)]
    fn predict(
        into: &mut Recorder,
        model: &Model<Self>,
        state: &mut State,
        rows: i32,
    ) -> Result<()>;
}

/// A text in the making. It is all on the device, so one recording serves every position.
pub struct State {
    pub(crate) text: Buffer<i32>,
    /// Where in the text the next batch starts.
    position: Buffer<i32>,
    /// How many tokens each cache holds.
    capacity: i32,
    /// Each layer's keys and values.
    caches: Vec<Buffer<f32>>,
    x: Buffer<f32>,
    queries: Buffer<f32>,
    mixed: Buffer<f32>,
    hidden: Buffer<f32>,
    pub(crate) logits: Buffer<f32>,
}

impl State {
    /// Room to take in the prompt as one batch, and `capacity` tokens in all.
    pub(crate) fn new<W: Weight>(
        model: &Model<W>,
        prompt: &[u32],
        capacity: usize,
    ) -> Result<Self> {
        let (device, config) = (model.device(), model.config);
        let matrix = |rows: usize, columns: i32| device.create(rows * columns as usize);
        let caches = model
            .layers
            .iter()
            .map(|_| matrix(capacity, 2 * config.width));
        let mut text: Vec<_> = prompt.iter().map(|&token| token as i32).collect();
        text.resize(capacity + 1, 0);
        Ok(Self {
            text: device.copyin(&text)?,
            position: device.create(1)?,
            capacity: capacity as i32,
            caches: caches.collect::<Result<_>>()?,
            x: matrix(prompt.len(), config.width)?,
            queries: matrix(prompt.len(), config.width)?,
            mixed: matrix(prompt.len(), config.width)?,
            hidden: matrix(prompt.len(), config.inner())?,
            logits: matrix(1, config.vocabulary)?,
        })
    }

    /// Records a step that takes in the next `rows` tokens of the text, and appends one.
    pub(crate) fn step<W: Weight>(
        &mut self,
        into: &mut Recorder,
        model: &Model<W>,
        rows: i32,
        sampling: Sampling,
    ) -> Result<()> {
        W::predict(into, model, self, rows)?;
        let Sampling {
            temperature,
            top_k,
            seed,
        } = sampling;
        let Self {
            logits,
            position,
            text,
            ..
        } = self;
        into.add(choose(
            logits,
            temperature,
            top_k,
            seed,
            rows,
            position,
            text,
        ))
    }
}

/// Each block of a product normalises the token's vector for itself. A GPU needs a block for every
/// eight rows to be busy, but on a CPU that would be a third of the work.
fn spread<'a>(product: Launch<'a>, device: &Device, tokens: i32) -> Launch<'a> {
    match device.kind() {
        DeviceKind::Native => product.grid((48, tokens)),
        _ => product,
    }
}

/// The two builds' functions differ in their types, so the pass is written once for both.
macro_rules! weight {
    ($type:ty, $from_f32:path, $($build:ident)::+) => {
        impl Weight for $type {
            fn from_f32(value: f32) -> Self {
                $from_f32(value)
            }

            fn predict(
                into: &mut Recorder,
                model: &Model<Self>,
                state: &mut State,
                rows: i32,
            ) -> Result<()> {
                use $($build)::+::{add_projection, embed, expand, prepare_attention, score_words};

                let Model { config, words, places, layers, final_norm } = model;
                let State { text, position, caches, x, queries, mixed, hidden, logits, .. } = state;
                let (vocabulary, context) = (config.vocabulary, config.context);
                let (width, inner, epsilon) = (config.width, config.inner(), config.epsilon);
                let (heads, head_width) = (config.heads, config.head_width());
                let capacity = state.capacity;

                into.add(embed(rows, width, position, text, vocabulary, words, context, places, x))?;
                for (layer, cache) in layers.iter().zip(caches) {
                    let (norm, linear) = (&layer.attention_norm, &layer.attention_in);
                    let launch = prepare_attention(
                        rows, width, x, epsilon, norm, &linear.matrix, &linear.bias,
                        queries, position, capacity, cache,
                    );
                    into.add(spread(launch, model.device(), rows))?;
                    into.add(attend(
                        rows, heads, head_width, queries, position, capacity, cache, mixed,
                    ))?;
                    let linear = &layer.attention_out;
                    into.add(add_projection(rows, width, mixed, &linear.matrix, &linear.bias, x))?;

                    let (norm, linear) = (&layer.perceptron_norm, &layer.perceptron_in);
                    let launch = expand(
                        rows, width, x, epsilon, norm, &linear.matrix, &linear.bias, hidden,
                    );
                    into.add(spread(launch, model.device(), rows))?;
                    let linear = &layer.perceptron_out;
                    into.add(add_projection(rows, inner, hidden, &linear.matrix, &linear.bias, x))?;
                }
                let end = rows as usize * width as usize;
                let last = x.slice(end - width as usize..end)?;
                into.add(score_words(&last, epsilon, final_norm, words, logits))
            }
        }
    };
}

weight!(f32, f32::from, kernels);
weight!(f16, f16::from_f32, kernels::half);
