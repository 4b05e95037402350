use super::{Fixture, generate_sine, measure_peak, read_mix};
use crate::audio::limiter::CEILING;
use crate::audio::{SAMPLE_RATE, Soundtrack};
use crate::base::sound::{ClipId, Music, SoundCue, SoundRole};
use crate::base::ticks::Ticks;

const SECOND: i64 = SAMPLE_RATE as i64;

fn create_cue(name: &str, role: SoundRole, start_seconds: f64, gain: f64) -> SoundCue {
    let (clip, start) = (ClipId::File(name.into()), Ticks::from_seconds(start_seconds));
    SoundCue { clip, start, end: Ticks::NEVER, gain, role, span: Default::default() }
}

/// The music lasts ten seconds, at half volume.
fn create_soundtrack(cues: Vec<SoundCue>, music: Option<&str>) -> Soundtrack {
    let to_music = |name: &str| Music {
        clip: ClipId::File(name.into()),
        volume: 0.5,
        span: Default::default(),
    };
    let music_range = Ticks::ZERO..Ticks::from_seconds(10.0);
    Soundtrack { cues, music: music.map(to_music), music_range }
}

#[test]
fn speech_has_one_loudness_whatever_its_level_and_duration() {
    let fixture = Fixture::new();
    // In BS.1770, a full-scale 997 Hz sine has −3.01 LUFS, so −18 LUFS is an amplitude of 0.178.
    for (amplitude, seconds, expected) in
        [(0.01, 1.0, 0.178), (0.99, 1.0, 0.178), (0.5, 0.1, 0.178), (0.0, 1.0, 0.0)]
    {
        let name = format!("{amplitude}.wav");
        fixture.write_wav(&name, SAMPLE_RATE, &generate_sine(997.0, amplitude, seconds));
        let cues = vec![create_cue(&name, SoundRole::Speech, 0.0, 1.0)];
        let mixer = fixture.create_mixer(&create_soundtrack(cues, None)).unwrap();
        let peak = measure_peak(&read_mix(&mixer, 0, 4800));
        assert!((peak - expected).abs() < 0.003, "{name}: {peak}");
    }
}

#[test]
fn effects_add_at_their_volume_and_a_cut_fades_out() {
    let fixture = Fixture::new();
    fixture.write_wav("a.wav", SAMPLE_RATE, &[0.5; 48_000]);
    let end = Ticks::from_seconds(3.0);
    let cut = SoundCue { end, ..create_cue("a.wav", SoundRole::Effect, 2.5, 1.0) };
    let cues = vec![cut, create_cue("a.wav", SoundRole::Effect, 1.75, 0.5)];
    let mixer = fixture.create_mixer(&create_soundtrack(cues, None)).unwrap();
    assert_eq!(read_mix(&mixer, 84_000 - 1, 2), [0.0, 0.25]);
    assert_eq!(read_mix(&mixer, 132_000 - 1, 2), [0.75, 0.5]);
    assert_eq!(read_mix(&mixer, 3 * SECOND - 120, 1), [0.25]);
    assert_eq!((mixer.end(), read_mix(&mixer, 3 * SECOND, 1)[0]), (3 * SECOND, 0.0));
}

#[test]
fn music_loops_is_ducked_only_under_speech_and_fades_out() {
    let fixture = Fixture::new();
    fixture.write_wav("music.wav", SAMPLE_RATE, &[[0.8; 500], [-0.8; 500]].concat());
    fixture.write_wav("silence.wav", SAMPLE_RATE, &[0.0; 48_000]);
    let cues = [(SoundRole::Effect, 0.5), (SoundRole::Speech, 3.5)]
        .map(|(role, start)| create_cue("silence.wav", role, start, 1.0));
    let mixer = fixture.create_mixer(&create_soundtrack(cues.into(), Some("music.wav"))).unwrap();
    for (seconds, expected) in [(1, 0.4), (4, 0.14), (7, 0.4), (9, 0.2), (11, 0.0)] {
        let samples = read_mix(&mixer, seconds * SECOND - 1, 2);
        let error = measure_peak(&[samples[0] + expected, samples[1] - expected]);
        assert!(error < 1e-3, "{samples:?} at {seconds}s");
    }
}

#[test]
fn an_overloaded_mix_is_limited_and_independent_of_block_size_and_start() {
    let fixture = Fixture::new();
    fixture.write_wav("tone.wav", SAMPLE_RATE, &generate_sine(1000.0, 1.0, 0.2));
    fixture.write_wav("music.wav", 44_100, &generate_sine(300.0, 0.9, 0.07));
    let cues = vec![
        create_cue("tone.wav", SoundRole::Effect, 0.1, 5.0),
        SoundCue {
            end: Ticks::from_seconds(0.5),
            ..create_cue("tone.wav", SoundRole::Speech, 0.41, 1.0)
        },
        create_cue("tone.wav", SoundRole::Effect, 0.6, 1e300),
    ];
    let mixer = fixture.create_mixer(&create_soundtrack(cues, Some("music.wav"))).unwrap();
    let expected = read_mix(&mixer, -1000, 48_000);
    assert!(expected.iter().all(|sample| sample.abs() <= CEILING));
    // A clipped sine would be near the ceiling for most of its period.
    let overloaded = &expected[7000..14_000];
    let loud_count = overloaded.iter().filter(|sample| sample.abs() > 0.98 * CEILING).count();
    assert!((1..overloaded.len() / 6).contains(&loud_count), "{loud_count}");
    for block_size in [127, 1024, 9973] {
        for (index, block) in expected.chunks(block_size).enumerate().rev() {
            let start = (index * block_size) as i64 - 1000;
            assert!(read_mix(&mixer, start, block.len()) == block, "{block_size} from {start}");
        }
    }
}
