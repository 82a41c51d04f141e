import fc from 'fast-check';

const between = (min, max) => fc.integer({ min, max }).map((code) => String.fromCodePoint(code));

const UNIT = fc.oneof(
  { weight: 4, arbitrary: between(0x21, 0x7e) },
  between(0xc0, 0x17f),
  between(0x391, 0x3a1),
  between(0x410, 0x44f),
  between(0x627, 0x63a),
  between(0x905, 0x939),
  between(0x3041, 0x3096),
  between(0x4e00, 0x9fa5),
  between(0xac00, 0xd7a3),
  fc.constantFrom(' ', '€', '—', 'ß', 'İ', 'e\u0301', 'कि', '👍🏽', '👩‍👩‍👧', '🇮🇹', '❤️'),
);

/** The same mix of scripts for the same seed, on one line. */
export const mixedText = (seed, units) => fc.sample(UNIT, { seed, numRuns: units }).join('');
