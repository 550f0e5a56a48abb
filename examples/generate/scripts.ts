// What the examples' voices say: each line with the second that it starts at.

export type Script = [start: number, line: string][];

export const voiceOver: Script = [
  [3.5, 'It starts before sunrise, down at the harbour.'],
  [9.5, 'It ends when the city lights come on.'],
  [15.5, 'In between, there is a whole day to explore.'],
  [22, 'Daybreak. Go and see.'],
];

export const talk: Script = [
  [1, 'Welcome. Today is all about tides.'],
  [10, 'The moon pulls the sea towards it.'],
  [15, 'That makes two high tides every day.'],
  [26, 'Let me find the next slide.'],
  [38, 'The sun pulls too, about half as hard.'],
  [43.5, 'When the two line up, we get spring tides.'],
  [56, 'Are there any questions so far?'],
  [70, 'Each day, the tide comes fifty minutes later.'],
  [76, 'So always check the table before you sail.'],
  [86, 'Thank you for listening.'],
];

export const host: Script = [
  [0.5, 'Welcome to Daybreak. Today we talk about tides.'],
  [4.5, 'First of all, why does the sea move at all?'],
  [17, 'And why is the time different every day?'],
  [30, 'Some tides are much higher than others. Why is that?'],
  [44, 'What should a new sailor remember?'],
  [56, 'Thank you. That is all for today.'],
];

export const guest: Script = [
  [8.5, 'Mostly it is the moon, which pulls the water towards it.'],
  [13, 'The earth turns underneath that bulge.'],
  [21, 'The moon moves on while the earth turns.'],
  [25, 'It takes us about fifty minutes to catch up.'],
  [35, 'The sun pulls as well, about half as hard.'],
  [39.5, 'At new moon and full moon, they pull in line.'],
  [47.5, 'Read the tide table before you leave.'],
  [51.5, 'And always allow more depth than you need.'],
];

export const answers: Script = [
  [0.5, 'I am on the water by five most mornings.'],
  [4, 'The harbour is completely still at that hour.'],
  [8, 'You can see the hills from the first buoy.'],
  [12, 'After all these years, I still stop to look.'],
];

export const walkthrough: Script = [
  [0.5, 'Open the settings page.'],
  [3.5, 'Paste your secret key into this field.'],
  [8.5, 'Then press save.'],
];
