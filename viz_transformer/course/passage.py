"""Model-written sentences in the style of the training text, over 512 tokens in all, for testing long inputs."""

PASSAGE = """
My sister opened a small shop near the station last spring. She sells bread in the morning and coffee all day.
I usually help her on Saturday, because she is very busy then. We get up before the sun rises.
The first train arrives at six, and the street is soon full of people. Some of them have no time to say hello.
An old man comes in every day with his dog. He always asks for the same thing and sits by the window.
Nobody knows where he lives. Last week it rained so hard that the river almost reached the bridge.
The children could not go to school, and they were happy about it. My brother lost his umbrella on the bus again.
He says that he will buy a cheaper one next time. Our mother wants us to visit her more often.
She lives in a quiet village on the other side of the mountain. It takes about three hours to get there by car.
I have never been good at driving in the snow. The doctor told my father to walk for an hour after dinner.
At first he didn't like the idea at all. Now he knows the name of every cat in town.
A new family has moved into the house next to ours. Their daughter is learning to play the piano.
She practices the same song every evening, and she is getting better. I wonder why they left the city.
Yesterday I found an old letter in the back of my desk. It was from a friend I haven't seen for ten years.
We used to study together in the library until it closed. I don't remember what we talked about.
Maybe I should write to her and ask how she is doing. The price of fruit has gone up again this winter.
You can still buy good apples at the market if you go early. Please don't forget to bring your own bag.
The teacher asked the students to read the story twice. Most of them thought that the ending was too sad.
One boy said that he wanted to write a different one. Everyone laughed, but the teacher gave him some paper.
It was already dark when we finished cleaning the kitchen. I was so tired that I fell asleep in my chair.
When I woke up, someone had turned off the light. There was a cup of cold tea on the table.
Tomorrow we are going to paint the door of the shop. My sister likes green, but I think blue would look better.
If the weather is fine, we will be done by noon. After that we might take a walk along the beach.
The water is still too cold for swimming. I hope that summer will come early this year.
They say that a new hotel will be built beside the park. Many people are worried about the noise.
There will be a meeting about it on Monday night. I am not sure whether I will have time to go.
"""
