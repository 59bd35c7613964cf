const NOTES_HZ = [660, 880];
const NOTE_SECONDS = 0.12;
const FADE_SECONDS = 0.4;

let audio: AudioContext | undefined;
let quietAt = 0;

/** Plays the notification sound. Several notifications at once make one. */
export async function chime(): Promise<void> {
  if (Date.now() < quietAt) return;
  quietAt = Date.now() + FADE_SECONDS * 1000;
  audio ??= new AudioContext();
  await audio.resume();
  for (const [place, frequency] of NOTES_HZ.entries()) {
    const start = audio.currentTime + place * NOTE_SECONDS;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + FADE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + FADE_SECONDS);
  }
}
