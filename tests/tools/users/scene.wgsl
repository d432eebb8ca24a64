// Someone's own shader, with two exported samplers in it. Its names are those that the samplers
// use inside, too.
@group(0) @binding(0) var<storage, read_write> words: array<f32>;

fn keep(x: f32) -> f32 { return x + 1.0; }
fn philox_round() -> u32 { return 3u; }

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let seed = vec2(42u, 0u);
  let stream = vec2(7u, 0u);
  let index = vec2(id.x, 0u);
  words[id.x] = variate_normal_f32(seed, stream, index);
  words[256u + id.x] = variate_normal_f32_with(seed, stream, index, keep(2.0), 0.5);
  let line = noise(seed, stream, index);
  for (var k = 0u; k < 2u; k++) {
    words[512u + 2u * id.x + k] = line[k];
  }
}
