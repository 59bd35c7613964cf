/** Someone who steps through sessions with a single key wants to press it again, so no field takes the keyboard. */
export let skimming = false;

export function setSkimming(value: boolean): void {
  skimming = value;
}
